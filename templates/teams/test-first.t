t("GOAL", 2, tester, builder, critic)
