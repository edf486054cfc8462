"""What builds the package, the README and the site from the notebooks."""
