/* The file of an image, for writer.c and reader.c. */
#ifndef VLOT_IMAGE_LAYOUT_H
#define VLOT_IMAGE_LAYOUT_H

#include "runtime/grammar/chart_mapping.h"
#include "runtime/grammar/tagger.h"
#include "runtime/grammar/triggers.h"
#include "runtime/grammar/type_tests.h"
#include "runtime/image/image.h"

#define IMAGE_TITLE "vlot image\n"

/* Few systems put anything here. */
#define IMAGE_ADDRESS ((uintptr_t)3 << (8 * sizeof(void *) * 11 / 16))

/* The checksum is a hash of the hashes of such blocks, so that the file need not stay in memory. */
enum { IMAGE_BLOCK = 1 << 16 };

/* Places in the file, in bytes. */
typedef struct {
    uint32_t first, count;
} Offsets;

typedef struct {
    char title[16], version[32];
    uint64_t layout, checksum; /* the second is of all that follows it */
    uint64_t size;
    Offsets pointers;
    Offsets symbols, terms, regexes; /* the first two in the declarations */
    Interner names;
    Grammar *declared;
    CompiledGrammar *compiled;
} ImageHeader;

enum { CHECKED_FROM = offsetof(ImageHeader, size) };

/* In reader.c: adds to each pointer in an image. */
void move_pointers(char *bytes, uintptr_t distance);

/* Tells apart two builds of one version that lay their tables out differently. */
static inline uint64_t image_layout(void) {
    static const size_t sizes[] = {
        sizeof(ImageHeader), sizeof(Grammar),      sizeof(CompiledGrammar),
        sizeof(Rule),        sizeof(CompiledRule), sizeof(DottedRule),
        sizeof(Type),        sizeof(ChartMapping), sizeof(MrsLayout),
        sizeof(Packing),     SETTING_COUNT,        FIRST_FREE_SYMBOL,
    };
    return hash_bytes(sizes, sizeof sizes);
}

#endif
