version: v2
lint:
  use:
    - STANDARD
    - COMMENT_MESSAGE
    - COMMENT_ENUM
    - COMMENT_FIELD
    - COMMENT_RPC
    - COMMENT_SERVICE
  # Their streaming methods share the messages of the unary ones.
  ignore_only:
    RPC_REQUEST_RESPONSE_UNIQUE: &whole
      - tercet/v1/collections.proto
      - tercet/v1/indexing.proto
      - tercet/v1/inputs.proto
      - tercet/v1/packages.proto
      - tercet/v1/vectors.proto
    RPC_REQUEST_STANDARD_NAME: *whole
    RPC_RESPONSE_STANDARD_NAME: *whole
breaking:
  use:
    - FILE
