"""Rating studies in the browser: write a study folder, serve it, and read what it collected."""
