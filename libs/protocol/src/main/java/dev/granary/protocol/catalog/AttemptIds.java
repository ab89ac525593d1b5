package dev.granary.protocol.catalog;

import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The id of one try at a commit. It says after which SCN the commit would lie, so that the catalog knows whether it can still find it. */
public final class AttemptIds {
    private static final Pattern SCN = Pattern.compile(".*@([0-9]{1,18})");

    private AttemptIds() {}

    static String after(long knownScn) {
        return UUID.randomUUID() + "@" + knownScn;
    }

    /** Empty for the id of an older coordinator. */
    public static OptionalLong scnOf(String id) {
        Matcher scn = SCN.matcher(id);
        return scn.matches() ? OptionalLong.of(Long.parseLong(scn.group(1))) : OptionalLong.empty();
    }
}
