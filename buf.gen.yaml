version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: packages/proto-ts/src
    opt:
      - target=ts
      - import_extension=ts
