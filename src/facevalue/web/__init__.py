"""What the study server and the app share: guards, error replies, styles, and starting up."""
