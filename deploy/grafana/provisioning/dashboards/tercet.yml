apiVersion: 1
providers:
  - name: tercet
    options: {path: /dashboards}
