// Says why an address leads to no page.

setText("message", `${MESSAGE}.`);
