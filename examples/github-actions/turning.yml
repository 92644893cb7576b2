# Copy this to .github/workflows/. Labelling an issue `turning` yields a pull request, and every
# hour the open ones are followed up. docs/pull-requests.md explains the secrets and the variable.
name: turning

on:
  issues:
    types: [labeled]
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  turning:
    if: github.event_name != 'issues' || github.event.label.name == 'turning'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    concurrency: turning-${{ github.event.issue.number || 'follow' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Install turning, an agent and the sandbox
        env:
          SOURCE: ${{ vars.TURNING_SOURCE }}
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          pipx install "$SOURCE"
          npm install --global @anthropic-ai/claude-code
          git config --global user.name turning
          git config --global user.email turning@users.noreply.github.com
          git config --global credential.https://github.com.helper '!gh auth git-credential'

      - name: Turn the issue into a pull request
        if: github.event_name == 'issues'
        env:
          GH_TOKEN: ${{ secrets.TURNING_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ISSUE: ${{ github.event.issue.number }}
        run: |
          name="issue-$ISSUE-$GITHUB_RUN_NUMBER"
          status=0
          turning run --issue "$ISSUE" --name "$name" --no-new-failures --prove --max-usd 10 --pr || status=$?
          git push origin "turning/$name/log"
          # 3 is a draft, which waits for a person.
          [ "$status" = 0 ] || [ "$status" = 3 ]

      - name: Follow up the open pull requests
        if: github.event_name != 'issues'
        env:
          GH_TOKEN: ${{ secrets.TURNING_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          names=$(gh pr list --limit 100 --json headRefName,isCrossRepository \
            --jq '.[] | select(.isCrossRepository | not) | .headRefName | select(startswith("pr/")) | ltrimstr("pr/")')
          for name in $names; do
            git fetch origin "turning/$name/log:turning/$name/log" || continue
            turning follow "$name" --once --trust || echo "::warning::$name needs a person"
            git push origin "turning/$name/log"
          done
