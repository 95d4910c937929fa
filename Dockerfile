FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /shopstream ./cmd/shopstream

# Alpine brings root certificates, and wget for the health check.
FROM alpine:3.22
RUN adduser -D -H -u 10001 shopstream && mkdir -m 700 /data && chown shopstream:shopstream /data
COPY --from=build /shopstream /usr/local/bin/shopstream
USER 10001:10001
# A published port cannot reach the container's loopback address.
ENV SHOPSTREAM_DATA_DIR=/data SHOPSTREAM_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s \
    CMD wget -q -O /dev/null "http://127.0.0.1:${SHOPSTREAM_LISTEN##*:}/readyz"
ENTRYPOINT ["shopstream"]
CMD ["serve"]
