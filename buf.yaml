version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  ignore_only:
    # The stream's message is named AgentEvent in the published contract.
    RPC_RESPONSE_STANDARD_NAME:
      - proto/codecompa/v1/companion.proto
breaking:
  use:
    - WIRE_JSON
