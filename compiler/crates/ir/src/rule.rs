//! The name of every rewrite, idiom and special choice of instruction, so that tests can tell which ones they reach.
//!
//! Each rule's contract stands beside its code: search for `Rule::` and its name.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

macro_rules! rules {
    ($($rule:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule {
            $($rule),*
        }

        impl Rule {
            /// In the order of `rule as usize`.
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Rule::$rule => stringify!($rule)),*
                }
            }
        }
    };
}

rules! {
    // Folding, in this crate.
    FoldConstants,
    FoldByStamp,
    NeutralUnary,
    Involution,
    AbsOfNonNegative,
    ExtensionOfNarrow,
    ConversionChain,
    RootInFloats,
    SameOperands,
    ComplementaryConditions,
    ImpliedCondition,
    ExtremeByStamp,
    ShiftOfNonNegative,
    SumLessItsTerm,
    NeutralConstant,
    AbsorbingConstant,
    MaskOfNarrow,
    SubtractConstant,
    ShiftCountInRange,
    MultiplyByMinusOne,
    MultiplyAsShift,
    DivideAsShift,
    RemainderAsMask,
    JoinConstants,
    CompareSameOperands,
    CompareByStamp,
    CompareOfSelect,
    SelectDecided,
    SelectOfNegation,
    SelectOfConditions,
    SelectRepeatsCondition,
    SelectsShareArm,
    SelectAsExtreme,
    SelectAsAbs,
    SelectAsClamp,

    // The front end's models of the JDK.
    MathOperator,
    MathRound,
    IntegerOperator,
    TrailingZeros,
    Rotation,
    IntegerOrder,
    FloatBits,
    FloatNanTest,
    UnsignedWidening,
    ReverseTwoBytes,
    CheckIndex,
    CharacterClass,
    CharacterCase,
    Latin1Text,
    Utf16Text,
    HeapBuffer,
    DirectBuffer,
    BigEndianAccess,
    ByteArrayView,
    UnsafeAccess,
    FusedMultiplyAdd,
    PowerAsSquare,
    PowerAsRoot,
    HarmlessArguments,

    // The front end's memory and inner loops.
    ForwardedLoad,
    UnrolledLoop,
    ElementInRegister,
    CellsAsVariables,

    // The vectoriser.
    UnrolledByPeriod,
    LanesByCodeUnit,
    LanesBySetBit,
    SampledOperand,
    SampledStep,
    NarrowedInvariant,
    ModularSum,
    FlagAsReduction,
    FirstTermAsStart,
    DeferredNarrowing,
    BestElement,
    StoredElement,
    OrAsSum,
    OldBitsDropped,
    TropicalScan,
    Induction,
    CyclicCounter,
    StraightRun,
    Tabulated,
    BitTestAsShift,
    QuotientAsCounter,
    CounterDivision,
    PowerOfTwoDivision,
    ReciprocalDivision,
    DivisionInDoubles,
    FloatRemainder,
    MaskedShiftCount,
    ExitAsGuard,
    OrderAsBound,
    RangeAsBound,
    InequalityAsBound,
    RangeCheckOnAllPaths,
    SlowedIndexAsBound,
    ContiguousLoad,
    StridedLoad,
    TableLoad,
    GatherLoad,
    ExpandLoad,
    BitmapLoad,
    ContiguousStore,
    ConditionalStore,
    InterleavedStores,
    CompressStore,
    OverwritingStore,
    DependenceBound,
    DistinctArrays,
    Reduction,
    InvariantReduction,
    SumOfSum,
    Polynomial,
    Scan,
    PreviousValue,
    LastCounterValue,
    LastValue,
    KeyedPick,
    SerialVariable,
    SerialStore,
    SelectedLanes,

    // Inner loops and objects.
    SumOverLevels,
    InnerInduction,
    CountedInnerLoop,
    ResultInClosedForm,
    InteriorAssumed,
    ExitAsRange,
    CheckedAtCorners,
    LongAtCorners,
    RowForEachLane,
    FollowedReference,
    MaskedInnerLoop,
    UnevenTrips,
    EvenRows,
    Sweep,
    JammedSweeps,
    ApartByIndex,
    DistinctRows,

    // Nests in another order.
    Reordered,
    TableOfRows,
    UnitStride,
    SameArray,
    SplitByPitch,
    AssumedIndependent,
    Fission,
    Interchange, Tiled,
    SplitRange,
    LevelInLanes,
    UnrolledAndJammed,
    Staged,
    Skewed,
    RareHit,
    ReusedElement,
    DeadStore,
    PromotedElement,
    ForwardedToNextPass,
    TransposedStores,
    StoresUnderMask,
    PackedStores,
    PackedVariables,
    PermutedLanes,
    SumsBesideDifferences,
    ExchangedOnStack,

    // The vector IR, and kernels.
    NarrowLanes,
    RotatedLanes,
    ShiftAfterProduct,
    SaturatingArithmetic,
    SignedHalfMultiply,
    UnsignedHalfMultiply,
    ShortMultiply,
    LongConvertedAsInt,
    LaneByLane,
    BatchedRoutine,
    ScalarRoutine,
    SelectAsMask,
    ByteField,
    WeightedByteFields,
    SumOfDifferences,
    SumOfProducts,
    SumWeightedByIteration,
    SumOfBitCounts,
    NarrowSum,
    NarrowReduction,
    CopiesAsOneRun,
    TableInRegisters,
    TableByBytes,
    TableOfBits,
    TableByGather,
    DeinterleavedLoads,
    DescendingLanes,
    PartialBlock,
    MaskedMemory,
    StoresByLane,
    StoresWithoutBranches,
    NarrowedThenDeinterleaved,
    SumInLanesOverLevels,
    PackedOnStack,
    CountedExit,
    TransposedRows,
}

/// A set of rules.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Rules([u64; Rule::ALL.len().div_ceil(64)]);

impl Rules {
    pub fn insert(&mut self, rule: Rule) {
        self.0[rule as usize / 64] |= 1 << (rule as usize % 64);
    }

    pub fn contains(self, rule: Rule) -> bool {
        self.0[rule as usize / 64] >> (rule as usize % 64) & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Rule> {
        Rule::ALL.iter().copied().filter(move |&rule| self.contains(rule))
    }
}

impl BitOr for Rules {
    type Output = Rules;

    fn bitor(self, other: Rules) -> Rules {
        Rules(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Rules {
    fn bitor_assign(&mut self, other: Rules) {
        *self = *self | other;
    }
}

impl Extend<Rule> for Rules {
    fn extend<I: IntoIterator<Item = Rule>>(&mut self, rules: I) {
        rules.into_iter().for_each(|rule| self.insert(rule));
    }
}

impl From<Rule> for Rules {
    fn from(rule: Rule) -> Rules {
        let mut rules = Rules::default();
        rules.insert(rule);
        rules
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
