current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}]
clusters:
- name: a
  cluster:
    server: https://127.0.0.1:6443/
    certificate-authority-data: YQ==
    proxy-url: socks5://127.0.0.1:1080
    extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [b]}}]
users:
- name: a
  user:
    as-user-extra: {a: [b]}
    exec: {apiVersion: client.authentication.k8s.io/v1, command: never-run, env: [{name: A, value: b}], provideClusterInfo: true}
