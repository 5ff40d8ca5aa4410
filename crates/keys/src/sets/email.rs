//! `email`: `maria.silva01234567@mail.example.org`.

use super::{Generator, Request, WINDOW_BITS};
use crate::mix::scramble_bits;
use crate::write::{self, Piece, Slot, Text, pieces};
use crate::{KeyBuf, KeyType};

static GIVEN_NAMES: [Piece; 64] = pieces(
    "",
    "adam aisha alex ali amy ana anna ben carlos chen chloe daniel david diego elena emma eric \
     eva fatima felix grace hana hugo ian ivan jack james jan john jose julia kai karen ken laura \
     leo lily lucas luis maria mark max maya mei michael nina noah olga omar oscar paul peter \
     priya raj rosa sam sara sofia thomas tom victor wei yuki zoe",
    ".",
);
static FAMILY_NAMES: [Piece; 64] = pieces(
    "",
    "adams ahmed allen baker bell brown campbell clark cohen costa cruz davis diaz dubois evans \
     fischer garcia gomez green gupta hall hansen harris hill huang ito ivanov jackson johnson \
     jones khan kim king kumar lee lewis li liu lopez martin meyer miller moore murphy nguyen \
     novak park patel perez rossi santos sato schmidt scott silva singh smith suzuki taylor \
     walker wang white wilson zhang",
    "",
);
static DOMAINS: [Piece; 16] = pieces(
    "@",
    "example.com example.net example.org mail.example.com mail.example.net mail.example.org \
     corp.example.com shop.example.com inbox.example.com post.example.net web.example.net \
     home.example.net uni.example.org staff.example.org lists.example.org team.example.com",
    "",
);

pub(super) struct Email;

impl Generator for Email {
    fn name(&self) -> &'static str {
        "email"
    }

    fn explanation(&self) -> &'static str {
        "E-mail addresses: common names, a number and one of 16 domains"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Text
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        write::text::<Self, _>(buffer, request.level);
    }
}

impl Text<2> for Email {
    const NUMBERS: usize = 1;

    #[inline(always)]
    fn prepare(index: u64) -> [u64; 2] {
        // Each of the 40 bits shows in one part of the address, so addresses are distinct.
        let parts = scramble_bits(index, WINDOW_BITS);
        [parts, parts >> 16]
    }

    #[inline(always)]
    fn spell([parts, number]: [u64; 2], key: &mut Slot) {
        key.push_piece(&GIVEN_NAMES, parts);
        key.push_piece(&FAMILY_NAMES, parts >> 6);
        key.push(&number.to_le_bytes());
        key.push_piece(&DOMAINS, parts >> 12);
    }
}
