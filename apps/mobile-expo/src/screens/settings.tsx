import type { ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useComputers, useHub, useHubState } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { Switch } from "../ui/choice.tsx";
import { Fill, Page, Row, Rule } from "../ui/layout.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body } from "../ui/text.tsx";
import { TopBar, Troubles } from "./chrome.tsx";
import { ComputerList, MoreComputers } from "./computer-list.tsx";
import { ComputerSection, DeviceSection } from "./computer-settings.tsx";
import { Section } from "./section.tsx";

const THEMES = [
  { theme: "system", label: "System" },
  { theme: "light", label: "Light" },
  { theme: "dark", label: "Dark" },
] as const;

function PreferencesSection(): ReactNode {
  const hub = useHub();
  const { sound, theme: chosen } = useHubState((state) => state.preferences);
  return (
    <Section title="Alerts and appearance">
      <Switch
        label="Sound and vibration"
        description={hub.host.alerts.limits}
        checked={sound}
        onPress={() => hub.prefer({ sound: !sound })}
      />
      <Rule />
      <Row role="radiogroup" aria-label="Theme">
        {THEMES.map(({ theme, label }) => (
          <Control
            key={theme}
            role="radio"
            label={label}
            aria-checked={theme === chosen}
            flex={1}
            flexBasis={0}
            justifyContent="center"
            borderWidth="$line"
            borderColor={theme === chosen ? "$accent" : "$border"}
            backgroundColor={theme === chosen ? "$accentSoft" : "$surface"}
            onPress={() => hub.prefer({ theme })}
          >
            <Body kind="small" strong={theme === chosen}>
              {label}
            </Body>
          </Control>
        ))}
      </Row>
    </Section>
  );
}

function LockSection(): ReactNode {
  const { lock } = useHub();
  const on = useHubState((state) => state.lock !== "off");
  if (!lock) return null;
  return (
    <Section title="Security">
      <Switch
        label="App lock"
        description="Asks for your face, fingerprint or passcode when the app starts, and after a minute away from it."
        checked={on}
        onPress={() => void lock.turn(!on)}
      />
    </Section>
  );
}

export function SettingsScreen({ navigation }: { navigation: Navigation }): ReactNode {
  const one = useComputers().length === 1;
  return (
    <Fill>
      <TopBar all title="Settings" navigation={navigation} />
      {one && <Troubles />}
      <Scroll label="All settings">
        <Page paddingTop="$sm">
          {one ? <ComputerSection navigation={navigation} /> : <ComputerList navigation={navigation} />}
          <PreferencesSection />
          <LockSection />
          {one && <DeviceSection navigation={navigation} />}
          {one && <MoreComputers navigation={navigation} />}
        </Page>
      </Scroll>
    </Fill>
  );
}
