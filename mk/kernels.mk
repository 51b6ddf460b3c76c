# The files of models/ go into the library as text, and the usual ones also as machine code.

MODEL_FILES := $(sort $(wildcard models/*.model models/*/*.model models/*/*/*.model))
KERNEL_PRELUDE := lib/model/kernel.h lib/model/code/operations.h
GENERATED := $(BUILD)/generated

# These are the flags of lib/model/code/native.c. Generated code is built without sanitizers, as a
# user's model is.
KERNEL_FLAGS := -O2 -ffp-contract=fast -fno-math-errno -fPIC
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
KERNEL_WIDTHS := narrow wide
narrow_FLAGS := -march=x86-64-v3 -DKERNEL_BYTES=32
wide_FLAGS := -march=x86-64-v4 -DKERNEL_BYTES=64
else
KERNEL_WIDTHS := narrow
narrow_FLAGS := -DKERNEL_BYTES=16
endif

$(GENERATED)/embedded.c: tools/embed-models $(KERNEL_PRELUDE) $(MODEL_FILES)
	@mkdir -p $(@D)
	@tools/embed-models '$(KERNEL_PRELUDE)' $(MODEL_FILES) >$@

$(GENERATED)/embedded.o: $(GENERATED)/embedded.c | $(AFTER_SETUP)
	@$(COMPILE) -c -o $@ $<

# The library, less the code that looks for the kernels that are being made.
$(GENERATED)/libtranslate.a: $(call objects,$(LIB_SOURCES)) $(GENERATED)/embedded.o

$(GENERATED)/build-kernels: $(call objects,tools/build-kernels.c) $(GENERATED)/libtranslate.a
	@$(LINK) -o $@ $^ $(LIBRARIES)

# A file that has not changed keeps its time, and is not compiled again.
$(GENERATED)/%_kernels.c: $(GENERATED)/%_kernels.new
	@cmp -s $< $@ || cp $< $@

$(GENERATED)/%_kernels.new: $(GENERATED)/build-kernels
	@$< $* >$@

# Such as wide_single_kernels.o, from single_kernels.c.
$(GENERATED)/%_kernels.o: $(GENERATED)/$$(lastword $$(subst _, ,$$*))_kernels.c $(KERNEL_PRELUDE)
	@echo "CC $(@F)"
	@$(CC) -Ilib $(KERNEL_FLAGS) $($(firstword $(subst _, ,$*))_FLAGS) -DKERNEL_LIST=$*_kernels \
		-c -o $@ $<

$(BUILD)/libpeck.a: $(GENERATED)/embedded.o \
	$(foreach width,$(KERNEL_WIDTHS),$(GENERATED)/$(width)_single_kernels.o \
		$(GENERATED)/$(width)_double_kernels.o)
