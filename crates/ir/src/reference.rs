//! How an index is serialised: as `{"@kind": index}`, so that a printer can put what it refers to in its place.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ExternalId, FuncId, GlobalId, ResourceId, Type, Value};

macro_rules! references {
    ($($name:ident $tag:literal $to_number:expr, $from_number:expr;)*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_variant("Reference", 0, $tag, &$to_number(*self))
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                enum Reference {
                    #[serde(rename = $tag)]
                    Index(u32),
                }
                Reference::deserialize(deserializer).map(|Reference::Index(index)| $from_number(index))
            }
        }
    )*};
}

references! {
    Type "@type" |ty: Type| ty.0, Type;
    Value "@value" |value: Value| value.0, Value;
    FuncId "@function" FuncId::as_u32, FuncId::from_u32;
    GlobalId "@global" GlobalId::as_u32, GlobalId::from_u32;
    ResourceId "@resource" ResourceId::as_u32, ResourceId::from_u32;
    ExternalId "@external" ExternalId::as_u32, ExternalId::from_u32;
}
