/* Makes a failed `new`, in Google Benchmark, end the command as any failed allocation does. */
#ifndef CLI_NEW_HANDLER_H
#define CLI_NEW_HANDLER_H

#ifdef __cplusplus
extern "C"
#endif
    void
    new_handler_install(void);

#endif
