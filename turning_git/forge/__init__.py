"""Issues and pull requests, on GitHub, Gitea and Forgejo."""
