# Copy this to .github/workflows/centaur.yml, and set the repository variables
# CENTAUR_REPOSITORY (OWNER/NAME of Centaur's source) and CENTAUR_REF (the tag or commit to build).
# A pull request can edit this file too: make the job a required check, and put .github and .centaur in CODEOWNERS.
name: centaur
on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CENTAUR_REPOSITORY }}
          ref: ${{ vars.CENTAUR_REF }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/centaur

      # This replaces Centaur's source with the project.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # the rules are read from the base
          persist-credentials: false

      # Install here what the project's setup and checks need.

      - name: Lint the contracts
        run: centaur task lint --all --format github

      # Each task's commit is judged by its contract, and the tip by the base's checks, specs and tests,
      # whatever the commits' messages say. Exit 3 means that a reviewer must look at what it names.
      - name: Verify the change
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: centaur verify --range "$BASE..HEAD"
