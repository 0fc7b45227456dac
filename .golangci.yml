version: "2"
run:
  build-tags: [integration, crash, measure, release]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [centaur/workspace/sandbox.RemoveAll] # as the preset below does for os.RemoveAll
    misspell:
      mode: restricted
    depguard:
      # Imports run one way: cmd → roles → prompts → contract → workspace.
      rules:
        workspace:
          files: ["${config-path}/workspace/**"]
          deny: [{pkg: centaur/contract}, {pkg: centaur/prompts}, {pkg: centaur/roles}, {pkg: centaur/cmd}]
        contract:
          files: ["${config-path}/contract/**"]
          deny: [{pkg: centaur/prompts}, {pkg: centaur/roles}, {pkg: centaur/cmd}]
        prompts:
          files: ["${config-path}/prompts/**"]
          deny: [{pkg: centaur/roles}, {pkg: centaur/cmd}]
        roles:
          files: ["${config-path}/roles/**"]
          deny: [{pkg: centaur/cmd}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
