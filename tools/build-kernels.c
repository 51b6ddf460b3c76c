/* build-kernels single|double: prints the C of the kernels that are built with peck, so that the
 * usual models run at full speed with no compiler. */
#include "base/memory.h"
#include "model/catalogue.h"
#include "model/code/emit.h"
#include "model/routines.h"

#include <stdio.h>

/* Those that a fit takes. */
#define USUAL_KINDS                                                                                \
    (1U << KERNEL_STEP | 1U << KERNEL_VALUE | 1U << KERNEL_GRADIENT |                              \
     1U << (KERNEL_MANY_VALUES | KERNEL_ROUGH) | 1U << (KERNEL_INFORMATION | KERNEL_ROUGH) |       \
     1U << (KERNEL_VALUE | KERNEL_ROUGH | KERNEL_PACKED))

typedef struct {
    const char *models;
    const char *with;
    const char *q0;
    const char *arms;
    unsigned kinds; /* a bit for each */
} Variant;

static const Variant variants[] = {
    {"one-rate,two-rate,hetlearn,confirmation,pearce-hall,kalman,hidden-state,win-stay,go-nogo,"
     "two-step,regression,prediction"},
    {"one-rate,two-rate,hetlearn", .with = "stickiness"},
    {"one-rate,two-rate,hetlearn", .with = "forgetting"},
    {"one-rate,two-rate", .with = "stickiness,forgetting"},
    {"one-rate,two-rate", .with = "trace"},
    {"one-rate,two-rate", .with = "side"},
    {"one-rate,two-rate", .with = "lapse"},
    {"one-rate,two-rate", .q0 = "fit"},
    {"one-rate,two-rate", .arms = "1,2,3"},
    {"one-rate,two-rate", .arms = "1,2,3,4"},
    {"two-rate", .with = "stickiness", .arms = "1,2,3"},
    {"two-rate", .with = "stickiness", .arms = "1,2,3,4"},
    {"two-rate", .with = "stickiness,forgetting", .arms = "1,2,3"},
    {"two-rate", .with = "stickiness,forgetting", .arms = "1,2,3,4"},
    {"two-rate", .with = "stickiness,forgetting", .q0 = "fit"},
    {"internal/drift",
     .kinds = 1U << KERNEL_STEP | 1U << (KERNEL_INFORMATION | KERNEL_ROUGH | KERNEL_PACKED)},
};

static bool print_kernels(Model *model, unsigned kinds, bool single, Dictionary *digests,
                          Error *err) {
    for (unsigned kind = 0; kind <= KERNEL_STEP; kind++) {
        OWNED_BY(buffer_free) Buffer text = {0};
        if (!(kinds >> kind & 1) || ((kind & KERNEL_ROUGH) != 0) != single) {
            continue;
        }
        if (!routine_prepare(model, kind, &text, err)) {
            return false;
        }
        char digest[DIGEST_SIZE];
        digest_text(buffer_text(&text), digest);
        const size_t known = digests->count;
        if (text.size > 0 && dictionary_add(digests, digest, strlen(digest)) == known) {
            printf("/* %s, kind %u */\n", model->name, kind);
            printf("static void kernel_%s(const KernelCall *call) %s", digest, buffer_text(&text));
        }
    }
    return true;
}

static bool print_variant(const char *name, const Variant *variant, bool single,
                          Dictionary *digests, Error *err) {
    ModelRecipe recipe = {name, .q0 = variant->q0};
    TaskDesign design = {"choice", "reward"};
    if (variant->with) {
        names_split(&recipe.with, variant->with, ',');
    }
    if (variant->arms) {
        names_split(&design.arms, variant->arms, ',');
    }
    OWNED_BY(model_text_free) ModelText text = {0};
    Model *model =
        model_text_load(&text, &recipe, err) ? model_new(&text, &design, NULL, err) : NULL;
    const unsigned kinds = variant->kinds ? variant->kinds : USUAL_KINDS;
    const bool ok = model && print_kernels(model, kinds, single, digests, err);
    model_free(model);
    names_free(&recipe.with);
    names_free(&design.arms);
    return ok;
}

int main(int argc, char **argv) {
    const bool single = argc > 1 && strcmp(argv[1], "single") == 0;
    OWNED_BY(dictionary_free) Dictionary digests = {0};
    printf("%s#include \"model/kernel.h\"\n#include \"model/code/operations.h\"\n",
           single ? "#define KERNEL_SINGLE\n" : "");
    for (size_t v = 0; v < COUNT_OF(variants); v++) {
        OWNED_BY(names_free) Names models = {0};
        names_split(&models, variants[v].models, ',');
        for (size_t m = 0; m < models.count; m++) {
            Error err;
            if (!print_variant(models.items[m], &variants[v], single, &digests, &err)) {
                fprintf(stderr, "build-kernels: %s\n", err.text);
                return EXIT_FAILURE;
            }
        }
    }
    printf("const PrebuiltKernel KERNEL_LIST[] = {\n");
    for (size_t i = 0; i < digests.count; i++) {
        printf("{\"%s\", kernel_%s},\n", digests.entries[i].key, digests.entries[i].key);
    }
    printf("{0}};\n");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
