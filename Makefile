.PHONY: proto
proto:
	npx buf generate
