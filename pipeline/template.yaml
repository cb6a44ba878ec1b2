# Flags override these settings. docs/configuration.md lists them all.
version: 1

# The size of the balanced set, and where its posts come from.
# scenes: 200
# sources: [posts.csv]
# Topics can stand in for posts: a file with one on each line, or the packaged list.
# topics: everyday

# The embedded model runs on this machine and costs nothing. A release wants a stronger one.
# The key comes from OPENAI_API_KEY. Leave base_url out for OpenAI itself.
# model: gpt-5.2
# base_url: http://127.0.0.1:8000/v1
# concurrency: 16
# max_cost: 20

# Every emotion and scenario type has weight 1 unless it is listed here.
# weights:
#   emotions: {fear: 2}
#   scenario_types: {zero_sum: 0.5}
