//! Which addresses are on the internet, and which belong to the user's machine or network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Every block but loopback in which there is no public server.
const PRIVATE_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),        // "this network"
    ([10, 0, 0, 0], 8),       // private
    ([100, 64, 0, 0], 10),    // carrier-grade NAT
    ([168, 63, 129, 16], 32), // Azure's channel to a machine's own host
    ([169, 254, 0, 0], 16),   // link-local
    ([172, 16, 0, 0], 12),    // private
    ([192, 0, 0, 0], 24),     // protocol assignments
    ([192, 0, 2, 0], 24),     // documentation
    ([192, 88, 99, 0], 24),   // 6to4 relays
    ([192, 168, 0, 0], 16),   // private
    ([198, 18, 0, 0], 15),    // benchmarks
    ([198, 51, 100, 0], 24),  // documentation
    ([203, 0, 113, 0], 24),   // documentation
    ([224, 0, 0, 0], 4),      // multicast
    ([240, 0, 0, 0], 4),      // reserved, and broadcast
];

/// The addresses that one request may connect to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Reach {
    Public,
    Loopback,
    Anywhere,
}

impl Reach {
    pub(super) fn includes(self, address: IpAddr) -> bool {
        match (self, address.to_canonical()) {
            (Self::Anywhere, _) => true,
            (Self::Loopback, address) => address.is_loopback(),
            (Self::Public, IpAddr::V4(address)) => is_public_v4(address),
            (Self::Public, IpAddr::V6(address)) => is_public_v6(address),
        }
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let holds = |&(block, bits): &([u8; 4], u32)| {
        (address.to_bits() ^ u32::from_be_bytes(block)).leading_zeros() >= bits
    };
    !address.is_loopback() && !PRIVATE_V4.iter().any(holds)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they hold.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        // Protocol assignments, with Teredo among them, and documentation.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_public_or_loopback_or_neither() {
        let public = "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 \
            172.32.0.0 198.20.0.0 223.255.255.255 2606:4700::1 2001:200::1 ::ffff:1.1.1.1 \
            64:ff9b::1.1.1.1 2002:101:101::1";
        let loopback = "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1";
        let neither = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 169.254.0.1 \
            172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.19.255.255 224.0.0.1 \
            240.0.0.1 255.255.255.255 :: fe80::1 fec0::1 fc00::1 fd12::1 ff02::1 100::1 \
            2001::1 2001:db8::1 3fff::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 \
            64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1 2002:a00:1::1 2002:7f00:1::1";
        for (addresses, expected) in [
            (public, [true, false, true]),
            (loopback, [false, true, true]),
            (neither, [false, false, true]),
        ] {
            for address in addresses.split_whitespace() {
                let reaches = [Reach::Public, Reach::Loopback, Reach::Anywhere];
                let included = reaches.map(|reach| reach.includes(address.parse().unwrap()));
                assert_eq!(included, expected, "{address}");
            }
        }
    }
}
