package dev.granary.cli.standby;

import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Target;
import dev.granary.client.GranaryClient;
import dev.granary.client.GuardClient;
import dev.granary.model.guard.GuardStatus;
import dev.granary.model.guard.Role;
import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that is given one site, and prints the status that it leaves. */
abstract class SiteCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Mixin
    Target target = new Target();

    abstract GuardStatus run(GranaryClient site) throws IOException;

    @Override
    public Integer call() throws IOException {
        target.requireWarehouse();
        try (Cleanup cleanup = new Cleanup()) {
            StatusText.print(run(target.connect(Objects.requireNonNull(spec), cleanup)));
            return 0;
        }
    }

    /** The site itself, or the primary that it names. */
    static GuardClient primaryOf(GranaryClient site) {
        GuardStatus status = new GuardClient(site).status();
        return new GuardClient(status.seen(status.primary())
                .filter(primary -> status.role() != Role.PRIMARY)
                .map(primary -> site.at(URI.create(primary.site().url())))
                .orElse(site));
    }
}
