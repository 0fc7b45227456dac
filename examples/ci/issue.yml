# Copy this to .github/workflows/issue.yml. The label "centaur" on an issue then starts a run that opens a draft pull request.
# It needs the variables that centaur.yml names, a committed .centaur/project.json whose agent is claude, and two secrets:
# ANTHROPIC_API_KEY, and CENTAUR_TOKEN, which may read issues, and write contents and pull requests.
# With the job's own token, no CI would run on the push.
name: centaur issue
on:
  issues:
    types: [labeled]

permissions:
  contents: read

concurrency: centaur-issue-${{ github.event.issue.number }}

jobs:
  work:
    if: github.event.label.name == 'centaur'
    runs-on: ubuntu-latest
    timeout-minutes: 150
    steps:
      - name: Only people with write access start work, though others may set labels
        env:
          GH_TOKEN: ${{ secrets.CENTAUR_TOKEN }}
          SENDER: ${{ github.event.sender.login }}
        run: gh api "repos/$GITHUB_REPOSITORY/collaborators/$SENDER/permission" --jq .permission | grep -xE 'admin|write'

      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CENTAUR_REPOSITORY }}
          ref: ${{ vars.CENTAUR_REF }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/centaur && npm install --global @anthropic-ai/claude-code

      # This replaces Centaur's source with the project.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false # or agents could read the token

      # Install here what the project's setup and checks need.

      # Exit 3 means that something waits for a person, such as a stranger's text. Run the same command on your own machine to answer.
      - name: Work on the issue
        env:
          GH_TOKEN: ${{ secrets.CENTAUR_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ISSUE: ${{ github.event.issue.html_url }}
          NUMBER: ${{ github.event.issue.number }}
        run: |
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'
          gh auth setup-git
          git switch "centaur/issue-$NUMBER" 2>/dev/null || true # an earlier run's branch
          centaur do "$ISSUE" --pr --yes --headless --max-cost 10 --max-time 2h
