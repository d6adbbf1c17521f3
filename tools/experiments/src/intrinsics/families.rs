//! The intrinsics that must be turned off together. With only one of them off, a sibling takes over, or the
//! interpreter and C1 go on calling the stub, and the intrinsic looks worthless.

pub struct Family {
    /// The Java methods by which people know it, the commonest first.
    pub names: &'static [&'static str],
    /// In every JDK from 17 to 25; each JVM has some of them.
    pub ids: &'static [&'static str],
    /// The JVM's own switches for it.
    pub switches: &'static [&'static str],
    /// Intrinsics of other families that the Java code falls back on.
    pub fallbacks: &'static [&'static str],
    /// Whether the interpreter uses it too, of which no log tells.
    pub is_interpreted: bool,
}

type Words = &'static [&'static str];

const fn family(names: Words, ids: Words, switches: Words) -> Family {
    Family { names, ids, switches, fallbacks: &[], is_interpreted: false }
}

pub const FAMILIES: &[Family] = &[
    family(&["String.equals", "StringLatin1.equals"], &["_equalsL", "_equalsU"], &["SpecialStringEquals"]),
    family(
        &["String.indexOf", "String.contains"],
        &[
            "_indexOfL",
            "_indexOfU",
            "_indexOfUL",
            "_indexOfIL",
            "_indexOfIU",
            "_indexOfIUL",
            "_indexOfL_char",
            "_indexOfU_char",
        ],
        &["SpecialStringIndexOf"],
    ),
    Family {
        fallbacks: &["_vectorizedMismatch"],
        ..family(
            &["String.compareTo"],
            &["_compareToL", "_compareToU", "_compareToLU", "_compareToUL"],
            &["SpecialStringCompareTo"],
        )
    },
    family(&["String.hashCode", "Arrays.hashCode"], &["_vectorizedHashCode"], &["UseVectorizedHashCodeIntrinsic"]),
    family(&["Object.hashCode", "System.identityHashCode"], &["_hashCode", "_identityHashCode"], &["InlineObjectHash"]),
    family(
        &["CharsetEncoder.encode"],
        &["_encodeISOArray", "_encodeByteISOArray", "_encodeAsciiArray"],
        &["SpecialEncodeISOArray"],
    ),
    family(&["String.getBytes"], &["_countPositives", "_hasNegatives"], &[]),
    Family {
        fallbacks: &["_vectorizedMismatch"],
        ..family(&["Arrays.equals"], &["_equalsB", "_equalsC"], &["SpecialArraysEquals"])
    },
    family(&["Arrays.mismatch", "Arrays.compare"], &["_vectorizedMismatch"], &["UseVectorizedMismatchIntrinsic"]),
    family(&["Arrays.sort"], &["_arraySort", "_arrayPartition"], &[]),
    family(&["Arrays.copyOf", "Arrays.copyOfRange"], &["_copyOf", "_copyOfRange"], &[]),
    family(&["System.arraycopy"], &["_arraycopy"], &[]),
    Family {
        is_interpreted: true,
        ..family(
            &["CRC32.update"],
            &["_updateBytesCRC32", "_updateCRC32", "_updateByteBufferCRC32"],
            &["UseCRC32Intrinsics"],
        )
    },
    Family {
        is_interpreted: true,
        ..family(&["CRC32C.update"], &["_updateBytesCRC32C", "_updateDirectByteBufferCRC32C"], &["UseCRC32CIntrinsics"])
    },
    family(&["Adler32.update"], &["_updateBytesAdler32", "_updateByteBufferAdler32"], &["UseAdler32Intrinsics"]),
    family(&["MD5"], &["_md5_implCompress"], &["UseMD5Intrinsics"]),
    family(&["SHA-1"], &["_sha_implCompress"], &["UseSHA1Intrinsics"]),
    family(&["SHA-256", "SHA-224"], &["_sha2_implCompress"], &["UseSHA256Intrinsics"]),
    family(&["SHA-512", "SHA-384"], &["_sha5_implCompress"], &["UseSHA512Intrinsics"]),
    family(&["SHA-3"], &["_sha3_implCompress", "_double_keccak"], &["UseSHA3Intrinsics"]),
    family(
        &["AES"],
        &[
            "_aescrypt_encryptBlock",
            "_aescrypt_decryptBlock",
            "_cipherBlockChaining_encryptAESCrypt",
            "_cipherBlockChaining_decryptAESCrypt",
            "_electronicCodeBook_encryptAESCrypt",
            "_electronicCodeBook_decryptAESCrypt",
            "_counterMode_AESCrypt",
            "_galoisCounterMode_AESCrypt",
        ],
        &["UseAESIntrinsics", "UseAESCTRIntrinsics"],
    ),
    family(&["GHASH"], &["_ghash_processBlocks"], &["UseGHASHIntrinsics"]),
    family(&["ChaCha20"], &["_chacha20Block"], &["UseChaCha20Intrinsics"]),
    family(&["Poly1305"], &["_poly1305_processBlocks"], &["UsePoly1305Intrinsics"]),
    family(
        &["Base64", "Base64.encode", "Base64.decode"],
        &["_base64_encodeBlock", "_base64_decodeBlock"],
        &["UseBASE64Intrinsics"],
    ),
    family(
        &["BigInteger.multiply", "BigInteger.modPow"],
        &["_multiplyToLen", "_squareToLen", "_mulAdd", "_montgomeryMultiply", "_montgomerySquare"],
        &[
            "UseMultiplyToLenIntrinsic",
            "UseSquareToLenIntrinsic",
            "UseMulAddIntrinsic",
            "UseMontgomeryMultiplyIntrinsic",
            "UseMontgomerySquareIntrinsic",
        ],
    ),
];

pub fn family_of(id: &str) -> Option<&'static Family> {
    FAMILIES.iter().find(|family| family.ids.contains(&id))
}
