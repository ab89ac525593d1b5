package dev.granary.coordinator.link;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.link.LinkAddress;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Where the addresses that users write may lead. An alias needs no entry, since whoever runs the server wrote it.
 *
 * @param patterns each a host, perhaps starting with {@code *.}, and perhaps a port; with none, only a DBA writes addresses
 */
public record AllowedHosts(List<String> patterns) {
    public static final String SETTING = "granary.links.hosts";

    /** @param byAdministrator whether the link is one that a DBA made */
    void require(LinkAddress address, boolean byAdministrator) {
        if (patterns.isEmpty() ? !byAdministrator : patterns.stream().noneMatch(pattern -> matches(pattern, address))) {
            throw new GranaryException(
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    "A link may not lead to %s:%d; add it to the setting %s, or use an alias"
                            .formatted(address.host(), address.port(), SETTING));
        }
    }

    private static boolean matches(String pattern, LinkAddress address) {
        String wanted = pattern.toLowerCase(Locale.ROOT);
        String host = address.host().toLowerCase(Locale.ROOT);
        return Stream.of(host, host + ":" + address.port())
                .anyMatch(
                        given -> wanted.startsWith("*.") ? given.endsWith(wanted.substring(1)) : given.equals(wanted));
    }
}
