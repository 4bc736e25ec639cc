/* Linked into sanitised programs, so that LeakSanitizer looks past Open MPI's start and end, which leak. */
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    __lsan_disable();
    int result = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return result;
}

int MPI_Finalize(void) {
    __lsan_do_leak_check(); /* in place of the one at exit */
    return PMPI_Finalize();
}
