# `make latest` builds with conda-forge's current compiler and libraries, with warnings as errors,
# and runs the tests of what those libraries read and write.

LATEST := $(abspath $(BUILD))/latest
TOOLCHAIN ?= $(LATEST)/toolchain
LATEST_TESTS := $(addprefix tests/,plot-export.bats streams.bats frames.bats)

.PHONY: latest

latest: $(TOOLCHAIN)/lib/pkgconfig/hdf5.pc
	PKG_CONFIG_LIBDIR="$(TOOLCHAIN)/lib/pkgconfig" $(MAKE) BUILD="$(LATEST)" \
		CC="$(TOOLCHAIN)/bin/gcc" CFLAGS='-O2 -Werror' \
		LDFLAGS='-Wl,--disable-new-dtags,-rpath,$(TOOLCHAIN)/lib' TESTS='$(LATEST_TESTS)' test

# conda-forge has no libcsv, so the system's is used, and its HDF5 has no pkg-config file.
$(TOOLCHAIN)/lib/pkgconfig/hdf5.pc: | $(AFTER_SETUP)
	@test -x "$(TOOLCHAIN)/bin/gcc" || { $(call conda_install,$(TOOLCHAIN),gcc msgpack-c zeromq fftw \
		gsl jansson expat libutf8proc libdeflate libzip hdf5 libmatio libmicrohttpd cmocka zlib); }
	ln -sf /usr/include/csv.h "$(TOOLCHAIN)/include"
	cp -P $(dir $(shell cc -print-file-name=libcsv.so))libcsv.so* "$(TOOLCHAIN)/lib"
	printf '%s\n' 'Name: hdf5' 'Description: HDF5' \
		"Version: $$(sed -n 's/.*HDF5 library version: \([0-9.]*\).*/\1/p' $(TOOLCHAIN)/include/H5public.h)" \
		'Cflags: -I$(TOOLCHAIN)/include' 'Libs: -L$(TOOLCHAIN)/lib -lhdf5' >$@
