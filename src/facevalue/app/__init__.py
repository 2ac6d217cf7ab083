"""The local web app. Each route calls the public API and encodes what it returns."""
