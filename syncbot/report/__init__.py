"""What people read: the pull request and the review page."""
