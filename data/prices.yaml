# US dollars for a million tokens, by model name; `provider:*` covers a provider.
# A model that is not listed has an unknown cost. Hosted prices change, so add yours from the provider's price list:
#   "openai:MODEL": {input: 2.50, output: 10.00}
local: {input: 0, output: 0}
local-small: {input: 0, output: 0}
"ollama:*": {input: 0, output: 0}
