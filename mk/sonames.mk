# A library that is loaded on first use must be the one whose headers were compiled against.

soname_of = $(shell objdump -p "$(1)" | sed -n 's/^ *SONAME *//p')
soname = $(call soname_of,$(shell $(CC) -print-file-name=lib$(1).so))
hdf5_folder = $(patsubst -L%,%,$(firstword $(shell pkg-config --keep-system-libs --libs-only-L hdf5)))
made_from = $(BUILD)/obj/$(1).o $(BUILD)/lint/$(1).ok

$(call made_from,lib/formats/matlab/arrays): LANGUAGE += -DMATIO_LIBRARY='"$(call soname,matio)"'
$(call made_from,lib/formats/unicode): LANGUAGE += -DUTF8PROC_LIBRARY='"$(call soname,utf8proc)"'
$(call made_from,lib/formats/matlab/writer): LANGUAGE += -DMATIO_LIBRARY='"$(call soname,matio)"'
$(call made_from,lib/base/json): LANGUAGE += -DJANSSON_LIBRARY='"$(call soname,jansson)"'
$(call made_from,lib/formats/xdf/header): LANGUAGE += -DEXPAT_LIBRARY='"$(call soname,expat)"'
$(call made_from,lib/base/hdf5): LANGUAGE += \
	-DHDF5_LIBRARY='"$(call soname_of,$(hdf5_folder)/libhdf5.so)"'
$(call made_from,lib/formats/nwb/gzip): LANGUAGE += -DLIBDEFLATE_LIBRARY='"$(call soname,deflate)"'
