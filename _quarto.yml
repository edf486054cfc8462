# How Quarto renders the site. `make site` copies this into _proc/, beside the prepared pages.
project:
  type: website
  resources: [explorers/, katex/, explorer.js]

metadata-files: [sidebar.yml]

website:
  title: cnm_bn
  page-navigation: true
  search:
    location: sidebar
  sidebar:
    style: docked
    collapse-level: 1

format:
  html:
    theme: default  # the other themes fetch web fonts
    css: site.css
    toc: true
    highlight-style: github
    code-copy: true
    grid:
      sidebar-width: 280px
      body-width: 900px
      margin-width: 220px
    html-math-method:
      method: katex
      url: /katex/
    include-in-header:
      text: |
        <link rel="icon" href="data:,">
        <script src="/explorer.js"></script>
