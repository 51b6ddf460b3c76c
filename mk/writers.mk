# As in sonames.mk.
$(call made_from,lib/export/matlab): LANGUAGE += -DMATIO_LIBRARY='"$(call soname,matio)"'
