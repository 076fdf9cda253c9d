.PHONY: proto proto-release
proto:
	npx buf generate

# Records the contracts that later changes must stay compatible with.
proto-release:
	npx buf build --exclude-source-info --output proto/released.binpb
