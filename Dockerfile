FROM node:22-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# Without scripts, since the package's own would build it before its source is here.
RUN npm ci --ignore-scripts --no-audit --no-fund && npm rebuild better-sqlite3
COPY tsconfig.json ./
COPY src src
RUN npm run build
# Temporal's packages are 275 MB, and only several instances need them.
ARG WITH_TEMPORAL=false
RUN if [ "$WITH_TEMPORAL" = true ]; then \
      for name in activity client worker workflow; do \
        npm pkg delete "devDependencies.@temporalio/$name" && npm pkg set "dependencies.@temporalio/$name=~1.28"; \
      done; \
    fi \
    && npm pkg delete peerDependencies peerDependenciesMeta \
    && npm prune --omit=dev --no-audit --no-fund

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json ./
COPY migrations migrations
COPY config config
RUN mkdir /data && chown node:node /data
USER node
ENV NODE_ENV=production \
    STEPGATE_HOST=0.0.0.0 \
    STEPGATE_PORT=3000 \
    STEPGATE_DATABASE=/data/stepgate.db
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s \
    CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.STEPGATE_PORT}/ready`).then((reply) => process.exit(reply.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "dist/main.js"]
CMD ["serve"]
