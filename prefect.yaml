# For a Prefect server with a process work pool named wdw, whose workers have this package installed.
# Paths must be absolute: a run starts in a temporary folder. docs/running.md has the steps.
# There is no concurrency limit, whose slot a killed run would keep. Runs take turns at the workspace's lock.
name: whos-doing-what
pull: []

deployments:
  - name: nightly
    description: Harvests the feeds into the crawl, then annotates it.
    entrypoint: wdw_flows.nightly.nightly
    parameters:
      workspace: "{{ $WDW_WORKSPACE }}"
      crawl: "{{ $WDW_CRAWL }}"
      feeds: ["{{ $WDW_FEED }}"]
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    work_pool:
      name: wdw

  - name: on-demand
    description: Annotates the sources.
    entrypoint: wdw_flows.annotate.run
    parameters:
      workspace: "{{ $WDW_WORKSPACE }}"
      sources: ["{{ $WDW_CRAWL }}"]
    work_pool:
      name: wdw
