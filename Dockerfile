# The relay. docs/relay.md says how to run it.
FROM node:22-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm run build

FROM node:22-slim
COPY --from=build /source/dist /opt/compa
RUN ln -s /opt/compa/compa.cjs /usr/local/bin/compa && install -d -o node -g node -m 700 /data
USER node
ENV COMPA_HOME=/data
VOLUME /data
EXPOSE 8780
ENTRYPOINT ["compa", "relay"]
