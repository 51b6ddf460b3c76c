# A library that is loaded on first use must be the one whose headers were compiled against.

# $(call soname,PACKAGE,NAME): the versioned name of that package's libNAME.so.
soname = $(shell for folder in $$(pkg-config --keep-system-libs --libs-only-L $(1)); do \
	objdump -p "$${folder#-L}/lib$(2).so" 2>/dev/null; done | sed -n 's/^ *SONAME *//p' | head -n 1)

SONAMES = $(eval SONAMES := -DHDF5_LIBRARY='"$(call soname,hdf5,hdf5)"' \
	-DMATIO_LIBRARY='"$(call soname,matio,matio)"' \
	-DZEROMQ_LIBRARY='"$(call soname,libzmq,zmq)"')$(SONAMES)
