#include "runtime/base/output.h"

#include "runtime/base/diagnostic.h"
#include "runtime/base/progress.h"

#include <errno.h>

void write_output(Context *context, Slice text) {
    if (text.length == 0) {
        return;
    }
    if (context->relay != NULL) {
        context->relay(context->relay_data, false, text.start, text.length);
        return;
    }
    hide_progress(context);
    if (fwrite(text.start, 1, text.length, stdout) != text.length) {
        fail(context, FAILURE_ERROR, NOWHERE, "cannot write the output: %s", strerror(errno));
    }
}

void write_message(Context *context, Slice text) {
    if (context->messages == NULL || text.length == 0) {
        return;
    }
    if (context->relay != NULL) {
        context->relay(context->relay_data, true, text.start, text.length);
        return;
    }
    hide_progress(context);
    fflush(stdout); /* so that the two keep their order in one file */
    fwrite(text.start, 1, text.length, context->messages);
}
