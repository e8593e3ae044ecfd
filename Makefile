# Short names for the CMake presets. All but plain `make` first install the Debian packages that are missing.
.PHONY: all bench demo fuzz package sweep test packages with-tests
.NOTPARALLEL:

all: build/release/build.ninja
	cmake --build --preset release --target plimsoll

demo: packages all
	build/release/plimsoll demo --report build/demo.html

package: packages all
	@scripts/install-packages.sh package
	cpack --config build/release/CPackConfig.cmake -B build/release

test: with-tests
	@scripts/install-packages.sh package test
	cmake --build --preset release
	ctest --preset release --parallel $$(nproc) --no-tests=error
	/usr/bin/python3 -m pytest tests

bench: with-tests all
	@scripts/install-packages.sh bench
	cmake --build --preset release --target parts_benchmark
	build/release/bench/parts_benchmark
	bench/plans.py

sweep: packages all
	@scripts/install-packages.sh bench test
	bench/sweep.py

fuzz:
	@scripts/install-packages.sh build develop fuzz
	cmake --preset fuzz
	cmake --build --preset fuzz
	fuzz/run.sh

packages:
	@scripts/install-packages.sh build

with-tests:
	@scripts/install-packages.sh build develop
	cmake --preset release -DBUILD_TESTING=ON

# A new tree starts without tests, and so without their libraries. An old one keeps its setting.
build/release/build.ninja: CMakePresets.json
	cmake --preset release $(if $(wildcard $@),,-DBUILD_TESTING=OFF)
	@touch $@
