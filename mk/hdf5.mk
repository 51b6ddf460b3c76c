# HDF5 is loaded on first use, by the name that its installed version goes by.

HDF5_FILE = $(patsubst -L%,%,$(firstword $(shell pkg-config --keep-system-libs --libs-only-L hdf5)))/libhdf5.so
$(BUILD)/obj/lib/base/hdf5.o $(BUILD)/lint/lib/base/hdf5.ok: LANGUAGE += \
	-DHDF5_LIBRARY='"$(shell objdump -p $(HDF5_FILE) | sed -n 's/^ *SONAME *//p')"'
