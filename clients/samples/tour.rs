//! rocBLAS from Rust, with no crates: a stream, both pointer modes, and routines of each level.
//! The data are small integers, so every result is exact.
use std::{ffi::c_void, marker::PhantomData, mem::size_of, ptr::null_mut};

type Opaque = *mut c_void;
const NONE: i32 = 111; // rocblas_operation_none
const F16: i32 = 150; // rocblas_datatype_f16_r
const F32: i32 = 151; // rocblas_datatype_f32_r
const DEVICE_POINTERS: i32 = 1; // rocblas_pointer_mode_device
const COPY: i32 = 4; // hipMemcpyDefault

#[link(name = "amdhip64")]
extern "C" {
    fn hipMalloc(pointer: *mut Opaque, bytes: usize) -> i32;
    fn hipFree(pointer: Opaque) -> i32;
    fn hipMemcpy(to: Opaque, from: *const c_void, bytes: usize, kind: i32) -> i32;
    fn hipStreamCreate(stream: *mut Opaque) -> i32;
    fn hipStreamDestroy(stream: Opaque) -> i32;
}

#[rustfmt::skip]
#[link(name = "rocblas")]
extern "C" {
    fn rocblas_create_handle(handle: *mut Opaque) -> i32;
    fn rocblas_destroy_handle(handle: Opaque) -> i32;
    fn rocblas_set_stream(handle: Opaque, stream: Opaque) -> i32;
    fn rocblas_set_pointer_mode(handle: Opaque, mode: i32) -> i32;
    fn rocblas_saxpy(handle: Opaque, n: i32, alpha: *const f32, x: Opaque, incx: i32, y: Opaque, incy: i32) -> i32;
    fn rocblas_sdot(handle: Opaque, n: i32, x: Opaque, incx: i32, y: Opaque, incy: i32, result: *mut f32) -> i32;
    fn rocblas_sgemv(handle: Opaque, op: i32, m: i32, n: i32, alpha: *const f32, a: Opaque, lda: i32,
        x: Opaque, incx: i32, beta: *const f32, y: Opaque, incy: i32) -> i32;
    fn rocblas_hgemm(handle: Opaque, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: *const Half,
        a: Opaque, lda: i32, b: Opaque, ldb: i32, beta: *const Half, c: Opaque, ldc: i32) -> i32;
    fn rocblas_sgemm(handle: Opaque, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: *const f32,
        a: Opaque, lda: i32, b: Opaque, ldb: i32, beta: *const f32, c: Opaque, ldc: i32) -> i32;
    fn rocblas_dgemm(handle: Opaque, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: *const f64,
        a: Opaque, lda: i32, b: Opaque, ldb: i32, beta: *const f64, c: Opaque, ldc: i32) -> i32;
    fn rocblas_sgemm_strided_batched(handle: Opaque, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: *const f32,
        a: Opaque, lda: i32, stride_a: i64, b: Opaque, ldb: i32, stride_b: i64, beta: *const f32,
        c: Opaque, ldc: i32, stride_c: i64, batch_count: i32) -> i32;
    fn rocblas_gemm_ex(handle: Opaque, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: *const f32,
        a: Opaque, a_type: i32, lda: i32, b: Opaque, b_type: i32, ldb: i32, beta: *const f32,
        c: Opaque, c_type: i32, ldc: i32, d: Opaque, d_type: i32, ldd: i32,
        compute_type: i32, algo: i32, solution_index: i32, flags: u32) -> i32;
}

/// The bits of an IEEE binary16 number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Half(u16);

impl From<i16> for Half {
    /// Exact up to 2048.
    fn from(value: i16) -> Self {
        let bits = f32::from(value).to_bits();
        let magnitude = ((bits & 0x7fff_ffff) >> 13).saturating_sub((127 - 15) << 10);
        Half((bits >> 16 & 0x8000 | magnitude) as u16)
    }
}

#[track_caller]
fn check(status: i32) {
    assert_eq!(status, 0, "a call failed");
}

/// An array on the device. Copies use the null stream, which waits for the handle's.
struct Device<T>(Opaque, PhantomData<T>);

impl<T: From<i16> + PartialEq + std::fmt::Debug> Device<T> {
    fn convert(values: &[i16]) -> Vec<T> {
        values.iter().map(|&value| value.into()).collect()
    }

    fn new(values: &[i16]) -> Self {
        let (host, bytes, mut pointer) = (Self::convert(values), values.len() * size_of::<T>(), null_mut());
        check(unsafe { hipMalloc(&mut pointer, bytes) });
        check(unsafe { hipMemcpy(pointer, host.as_ptr().cast(), bytes, COPY) });
        Device(pointer, PhantomData)
    }

    fn expect(&self, name: &str, values: &[i16]) {
        let mut host = Self::convert(&vec![0; values.len()]);
        check(unsafe { hipMemcpy(host.as_mut_ptr().cast(), self.0, values.len() * size_of::<T>(), COPY) });
        assert_eq!(host, Self::convert(values), "{name} is wrong");
        println!("{name} is right");
    }
}

impl<T> Drop for Device<T> {
    fn drop(&mut self) {
        check(unsafe { hipFree(self.0) });
    }
}

// By columns, A is 2 by 3 and B is 3 by 2.
const A: [i16; 6] = [1, 4, 2, 5, 3, -6];
const B: [i16; 6] = [7, 9, 11, 8, 10, 12];
const AB: [i16; 4] = [58, 7, 64, 10];

fn operands<T: From<i16> + PartialEq + std::fmt::Debug>() -> (Device<T>, Device<T>, Device<T>) {
    (Device::new(&A), Device::new(&B), Device::new(&[0; 4]))
}

#[rustfmt::skip]
unsafe fn with_host_scalars(handle: Opaque) {
    let (a, b, c) = operands::<f32>();
    let mut dot = 0.0;
    check(rocblas_sdot(handle, 6, a.0, 1, b.0, 1, &mut dot));
    assert_eq!(dot, 63.0, "sdot is wrong");
    check(rocblas_sgemv(handle, NONE, 2, 3, &1.0, a.0, 2, b.0, 1, &0.0, c.0, 1));
    c.expect("sgemv", &AB[..2]);
    check(rocblas_sgemm(handle, NONE, NONE, 2, 2, 3, &1.0, a.0, 2, b.0, 3, &0.0, c.0, 2));
    c.expect("sgemm", &AB);

    // Each column of B is a member of the batch, and a stride of 0 gives them the same A.
    check(rocblas_sgemm_strided_batched(handle, NONE, NONE, 2, 1, 3, &2.0, a.0, 2, 0, b.0, 3, 3, &1.0, c.0, 2, 2, 2));
    c.expect("sgemm_strided_batched", &AB.map(|value| 3 * value));

    let (a, b, d) = operands::<f64>();
    check(rocblas_dgemm(handle, NONE, NONE, 2, 2, 3, &1.0, a.0, 2, b.0, 3, &0.0, d.0, 2));
    d.expect("dgemm", &AB);

    let (a, b, d) = operands::<Half>();
    check(rocblas_hgemm(handle, NONE, NONE, 2, 2, 3, &Half::from(1), a.0, 2, b.0, 3, &Half::from(0), d.0, 2));
    d.expect("hgemm", &AB);
    check(rocblas_gemm_ex(handle, NONE, NONE, 2, 2, 3, &-1.0, a.0, F16, 2, b.0, F16, 3, &0.0, c.0, F32, 2, c.0, F32, 2,
        F32, 0, 0, 0));
    c.expect("gemm_ex", &AB.map(|value| -value));
}

/// The dot product becomes axpy's alpha without leaving the device.
unsafe fn with_device_scalars(handle: Opaque) {
    let (x, y, alpha) = operands::<f32>();
    check(rocblas_set_pointer_mode(handle, DEVICE_POINTERS));
    check(rocblas_sdot(handle, 2, x.0, 1, y.0, 1, alpha.0.cast()));
    check(rocblas_saxpy(handle, 2, alpha.0.cast(), x.0, 1, y.0, 1));
    y.expect("sdot, then saxpy", &[43 + 7, 43 * 4 + 9]);
}

fn main() {
    let (mut handle, mut stream) = (null_mut(), null_mut());
    unsafe {
        check(hipStreamCreate(&mut stream));
        check(rocblas_create_handle(&mut handle));
        check(rocblas_set_stream(handle, stream));
        with_host_scalars(handle);
        with_device_scalars(handle);
        check(rocblas_destroy_handle(handle));
        check(hipStreamDestroy(stream));
    }
}
