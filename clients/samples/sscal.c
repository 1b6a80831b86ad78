/* Scales a vector on the device, from C. */
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>
#include <stdio.h>
#include <stdlib.h>

static void check_hip(hipError_t error) {
  if (error == hipSuccess) return;
  fprintf(stderr, "HIP: %s\n", hipGetErrorString(error));
  exit(EXIT_FAILURE);
}

static void check_rocblas(rocblas_status status) {
  if (status == rocblas_status_success) return;
  fprintf(stderr, "rocBLAS: %s\n", rocblas_status_to_string(status));
  exit(EXIT_FAILURE);
}

int main(void) {
  enum { n = 10240 };
  const float alpha = 2.5F;
  static float x[n];
  for (int i = 0; i < n; ++i) x[i] = (float)i;

  float* device_x = NULL;
  check_hip(hipMalloc((void**)&device_x, sizeof x));
  check_hip(hipMemcpy(device_x, x, sizeof x, hipMemcpyHostToDevice));

  rocblas_handle handle = NULL;
  check_rocblas(rocblas_create_handle(&handle));
  check_rocblas(rocblas_sscal(handle, n, &alpha, device_x, 1));
  check_hip(hipMemcpy(x, device_x, sizeof x, hipMemcpyDeviceToHost));
  check_rocblas(rocblas_destroy_handle(handle));
  check_hip(hipFree(device_x));

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += x[i] != alpha * (float)i;
  printf("sscal: %d of %d elements are right\n", n - wrong, n);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
