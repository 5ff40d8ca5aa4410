//! `url`: `https://www.amber-forge.example.com/articles/1000000012345.html`.

use super::{Generator, Request};
use crate::mix::scramble;
use crate::write::{self, Piece, Slot, Text, counter, pieces};
use crate::{KeyBuf, KeyType};

static HOST_STARTS: [Piece; 64] = pieces(
    "https://www.",
    "able alpine amber aqua arctic azure best big blue bold brave bright calm city civic clear \
     coral crisp daily deep eager early east epic fair fast first fresh global gold grand green \
     happy high iron jade keen kind local lucky lunar metro mint modern new noble north open \
     polar prime pure quick rapid red royal silver smart solar south swift true urban west wild",
    "-",
);
static HOST_ENDS: [Piece; 64] = pieces(
    "",
    "art auto bank bay bike book bridge cafe cloud code craft data deal desk farm field film food \
     forge forum game garden gear guide harbor health home hub job lab lake law leaf life link \
     map market media mill music news park path peak pet photo port post press radio river road \
     school shop sport star store studio tech tool tour trade travel works",
    ".example.com/",
);
static SECTIONS: [Piece; 16] = pieces(
    "",
    "archive articles blog catalog docs events forum gallery help item news pages posts products \
     reviews wiki",
    "/",
);

pub(super) struct Url;

impl Generator for Url {
    fn name(&self) -> &'static str {
        "url"
    }

    fn explanation(&self) -> &'static str {
        "Crawled URLs of 50 to 70 bytes: long shared prefixes, 4,096 hosts, a page number"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Text
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        write::text::<Self, _>(buffer, request.level);
    }
}

impl Text<3> for Url {
    const NUMBERS: usize = 2;

    #[inline(always)]
    fn prepare(index: u64) -> [u64; 3] {
        let [high, low] = counter(index);
        [scramble(index), high, low]
    }

    #[inline(always)]
    fn spell([choice, high, low]: [u64; 3], key: &mut Slot) {
        key.push_piece(&HOST_STARTS, choice);
        key.push_piece(&HOST_ENDS, choice >> 6);
        key.push_piece(&SECTIONS, choice >> 12);
        key.push_counter([high, low]);
        key.push(b".html");
    }
}
