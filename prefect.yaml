# Deployments for a work pool. Workers need chiaroscuro installed, the project's folder on a local disk,
# and the keys in their environment. Set `project` and the pool's name, then run `prefect deploy --all`.
name: chiaroscuro
pull: []

deployments:
  - name: expand
    entrypoint: chiaroscuro.flows.deployments.expand_flow
    parameters:
      project: /srv/emotions
    schedules:
      - cron: "0 3 * * *"
    work_pool:
      name: chiaroscuro

  - name: release
    entrypoint: chiaroscuro.flows.deployments.release_flow
    parameters:
      project: /srv/emotions
    work_pool:
      name: chiaroscuro
