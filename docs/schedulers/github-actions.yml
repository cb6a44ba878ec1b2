# The store must last from one run to the next, and holds posts.
# So use a runner of your own, and keep the project out of the repository.
on:
  schedule: [{cron: "0 3 * * *"}]
concurrency: emotions
jobs:
  expand:
    runs-on: self-hosted
    timeout-minutes: 1500   # the default is 360, and a batch can take a day
    steps:
      - run: /opt/chiaroscuro/.venv/bin/chiaroscuro expand -p /srv/emotions --direct
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
