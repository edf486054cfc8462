"""The site's build: nbdev prepares the notebooks in _proc/, and Quarto renders them to _docs/."""
