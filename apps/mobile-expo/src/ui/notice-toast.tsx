import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { useHub, useHubState } from "../state/context.ts";
import { IconButton } from "./button.tsx";
import { Icon } from "./icon.tsx";
import { Row } from "./layout.tsx";
import { Body } from "./text.tsx";
import { Visible } from "./visible.tsx";

/** An error or a late tap. It floats, so that it moves no button, and stays until it is closed or the next answer. */
export function NoticeToast(): ReactNode {
  const hub = useHub();
  const notice = useHubState((state) => state.notice);
  if (!notice) return null;
  return (
    <View position="absolute" top="$header" left="$md" right="$md" zIndex="$notice" pointerEvents="box-none">
      <Row
        width="100%"
        maxWidth="$message"
        alignSelf="center"
        padding="$xs"
        paddingLeft="$lg"
        borderRadius="$lg"
        borderWidth="$line"
        borderColor="$warning"
        backgroundColor="$warningSoft"
      >
        <Icon name="warning" colour="warning" />
        <Body role="alert" aria-live="assertive" kind="small" flexGrow={1} paddingVertical="$sm">
          <Visible text={notice.text} />
        </Body>
        <IconButton label="Close the message" icon="cross" onPress={() => hub.notify()} />
      </Row>
    </View>
  );
}
