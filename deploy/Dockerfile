# From the repository's root: docker build --file deploy/Dockerfile --tag plimsoll .
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/install-packages.sh scripts/packages.txt scripts/
RUN scripts/install-packages.sh build package
COPY . .
RUN make package

FROM debian:12-slim
COPY --from=build /source/build/release/plimsoll_*.deb /tmp/plimsoll.deb
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/plimsoll.deb \
    && rm -r /var/lib/apt/lists/* /tmp/plimsoll.deb
USER 65532:65532
ENTRYPOINT ["plimsoll"]
