//! Java's primitive values, given as a type and raw bits. Bits above the type's width are ignored.

use hotstub_classfile::Type;

pub fn primitive_text(declared: &Type, bits: i64) -> String {
    match declared {
        Type::Boolean => (bits as u8 != 0).to_string(),
        Type::Byte => (bits as i8).to_string(),
        Type::Char => (bits as u16).to_string(),
        Type::Short => (bits as i16).to_string(),
        Type::Int => (bits as i32).to_string(),
        Type::Float => format!("{:?}", f32::from_bits(bits as u32)),
        Type::Double => format!("{:?}", f64::from_bits(bits as u64)),
        _ => bits.to_string(),
    }
}

/// Java does not say which NaN an operation gives, so all are alike. The two zeros are not.
pub fn are_alike(declared: &Type, left: i64, right: i64) -> bool {
    left == right || primitive_text(declared, left) == primitive_text(declared, right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nans_are_alike_and_zeros_are_not() {
        let alike = |left: f32, right: f32| are_alike(&Type::Float, left.to_bits().into(), right.to_bits().into());
        assert!(alike(f32::NAN, -f32::NAN));
        assert!(!alike(0.0, -0.0));
    }

    #[test]
    fn the_type_decides_the_sign() {
        assert_eq!([Type::Byte, Type::Char, Type::Int].map(|it| primitive_text(&it, 0xffff)), ["-1", "65535", "65535"]);
    }
}
