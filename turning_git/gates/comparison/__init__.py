"""Setting the results of one rule on two trees side by side, test by test. All of it is pure."""
