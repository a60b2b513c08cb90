/* Marks what a shared library offers. The rest is hidden, so that the calls inside it are as
 * direct as they are in a program. */
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
